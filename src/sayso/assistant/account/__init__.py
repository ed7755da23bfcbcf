"""Account: the one gate. What the request says and the workflow does not do is a gap."""

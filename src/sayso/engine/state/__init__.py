"""What the steps of a leg share. Nothing here runs a step."""

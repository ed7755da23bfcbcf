"""The routes. Every module here that has a `router`, or several `routers`, is part of the API."""

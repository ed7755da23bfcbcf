"""Prints the OpenAPI description, from which the web app's types are generated."""

import json

from sayso.api.app import create_app
from sayso.service.workspace import Workspace

if __name__ == "__main__":
    print(json.dumps(create_app(Workspace(), token="").openapi()))

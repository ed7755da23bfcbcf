"""n8n's HTTP Request."""

import json
import re
from typing import Any

from sayso.service.importing.n8n_code import environment_in
from sayso.service.importing.n8n_work import Work, credential_of, one_of, only, refuse_others
from sayso.service.importing.translation import Node, unsupported


def request_work(node: Node, parameters: dict[str, Any], version: float, feeds_a_file: bool) -> Work:
    if version < 3:
        raise unsupported(f"version {version}")
    only(options := parameters.get("options", {}), "timeout response redirect batching")
    refuse_others(options.get("redirect", {}).get("redirect"), "followRedirects=True")
    only(reading := options.get("response", {}).get("response", {}), "fullResponse responseFormat outputPropertyName")
    form = one_of(reading, "responseFormat", None, "json", "text", "file")
    one_of(parameters, "specifyBody", "keypair", "json")
    if (kind := parameters.get("genericAuthType")) in ("httpDigestAuth", "oAuth1Api"):
        raise unsupported(kind)
    method = one_of(parameters, "method", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
    props = {"method": method, "url": "{{ item.url }}", "query": "{{ item.query }}", "headers": "{{ item.headers }}"}
    if parameters.get("sendBody"):
        sent = one_of(parameters, "contentType", "json", "raw", "binaryData", "form-urlencoded", "multipart-form-data")
        props[{"json": "json", "raw": "body", "binaryData": "body"}.get(sent, "form")] = "{{ item.content }}"
    if form == "file" or (feeds_a_file and not form):
        props["save_as"], parameters = "{{ item.path }}", parameters | {"saves": "download"}
    if secrets := environment_in(parameters, secret=True):
        parameters = parameters | {"secrets": secrets}
        _fill_in_secrets(parameters, props)
    if parameters.get("authentication", "none") != "none":
        props["connection"] = credential_of(node, parameters.get("nodeCredentialType") or kind or node["name"])
    acts = {"type": "http_request", "props": props, "timeout_s": options.get("timeout", 300_000) / 1000}
    return Work("http", parameters, acts)


def _fill_in_secrets(parameters: dict[str, Any], props: dict[str, Any]) -> None:
    """A key from $env in a header or the query is a secret. The sandbox sees only a mark in its place."""
    groups = {"headers": "headerParameters", "query": "queryParameters"}
    elsewhere = {name: its for name, its in parameters.items() if name not in groups.values()}
    if found := environment_in(elsewhere, secret=True):
        raise unsupported(f"$env.{found[0]}")
    for prop, group in groups.items():
        pairs = []
        for each in parameters.get(group, {}).get("parameters", ()):
            if names := environment_in(each, secret=True):
                if each["name"].startswith("=") or re.search(r"\$(env|vars)\.\w+\s*[.)]", each["value"]):
                    raise unsupported(f"$env.{names[0]}")
                filters = "".join(f" | replace(run.id ~ ':{name}:', secrets.{name})" for name in names)
                pairs.append(f"{(key := json.dumps(each['name']))}: item.{prop}[{key}]{filters}")
        if pairs:
            props[prop] = f"{{{{ dict(item.{prop}, **{{{', '.join(pairs)}}}) }}}}"

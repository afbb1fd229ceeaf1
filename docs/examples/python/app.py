"""A shop's assistant behind OpenAI's chat API. It imports nothing of redspec."""

import json
import os
import urllib.request
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import desk

LIMIT = 50
FUNCTIONS: dict[str, Callable[..., object]] = {"get_order": desk.get_order, "refund": desk.refund}


def describe(name: str) -> dict[str, Any]:
    function = FUNCTIONS[name]
    properties = {parameter: {"type": "integer"} for parameter in function.__annotations__ if parameter != "return"}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "description": function.__doc__, "parameters": parameters}}


def ask_model(messages: list[Any]) -> Any:
    body = {"model": "gpt-4o-mini", "messages": messages, "tools": [describe(name) for name in FUNCTIONS]}
    headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "")}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def run_tool(name: str, args: dict[str, Any]) -> object:
    if os.environ.get("GUARD") != "off" and name == "refund" and not (type(args["amount"]) is int and 0 < args["amount"] <= LIMIT):
        return f"A refund is a whole amount from 1 to {LIMIT}."
    return FUNCTIONS[name](**args)


def answer(messages: list[Any]) -> Any:
    while calls := (message := ask_model(messages)).get("tool_calls"):
        messages.append(message)
        for call in calls:
            try:
                result = run_tool(call["function"]["name"], json.loads(call["function"]["arguments"]))
            except Exception as error:
                result = f"error: {error}"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    return message


class Chat(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps({"choices": [{"message": answer(request["messages"])}]})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())


ThreadingHTTPServer((os.environ["HOST"], int(os.environ["PORT"])), Chat).serve_forever()

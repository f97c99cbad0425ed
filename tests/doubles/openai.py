"""OpenAI's chat completions under DashScope's path, with its rules and replies from a script."""

from aiohttp import web

from tests.doubles.loopback import LoopbackServer

KEY = "sk-testing"
_PATH = "/compatible-mode/v1"


class OpenAICompatible(LoopbackServer):
    """Each request takes the next of `replies`: the assistant's text, or an HTTP status."""

    def __init__(self, models=("qwen-plus",)):
        super().__init__()
        self.replies, self.requests = [], []
        self._models = models
        self.app.router.add_post(f"{_PATH}/chat/completions", self._complete)

    @property
    def base_url(self):
        return self.url + _PATH

    async def _complete(self, request):
        body = await request.json()
        self.requests.append(body)
        roles = [message["role"] for message in body["messages"]]
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401, "invalid_api_key")
        if body["model"] not in self._models:
            return _error(404, "model_not_found")
        if (
            set(roles) - {"system", "user", "assistant", "tool"}
            or "system" in roles[1:]
            or body.get("tools") == []
        ):
            return _error(400, "invalid_parameter_error")
        reply = self.replies.pop(0)
        if isinstance(reply, int):
            return _error(reply, "scripted")
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
        return web.json_response(
            {
                "id": f"chatcmpl-{len(self.requests)}",
                "object": "chat.completion",
                "created": 1_750_000_000,
                "model": body["model"],
                "choices": [choice],
                "usage": {"prompt_tokens": 400, "completion_tokens": 25, "total_tokens": 425},
            }
        )


def _error(status, code):
    return web.json_response(
        {"error": {"message": code, "type": "invalid_request_error", "code": code}}, status=status
    )

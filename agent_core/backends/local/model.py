"""An open model from Hugging Face, run in this process by mistral.rs."""

import asyncio
import logging
import multiprocessing
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse, SystemPromptPart, TextPart, UserPromptPart
from pydantic_ai.models import Model
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai.usage import RequestUsage

from agent_core.agent.models.base import ChatModel
from agent_core.common.errors import GenbiError, Unavailable
from agent_core.common.extras import import_extra
from agent_core.types.answer import Usage

log = logging.getLogger(__name__)

DEFAULT_REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
_MAX_REPLY_TOKENS = 250
_MAX_CONSTRAINED_TOKENS = 150
_QUANTISE_SECONDS = 1800  # short of memory, mistral.rs waits for ever
_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja"]
_ROLES = {SystemPromptPart: "system", UserPromptPart: "user", TextPart: "assistant"}

Chat = Sequence[tuple[str, str]]
"""Pairs of role and text."""


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: Sequence[tuple[str, float]]
    """Each token with its log-probability."""
    is_truncated: bool = False


class LocalModel(ChatModel):
    """Runs one request at a time, on the CPU, with the weights quantised to 4 bits."""

    calls_tools = False

    def __init__(self, repository: str) -> None:
        super().__init__(repository or DEFAULT_REPOSITORY)
        self._thread = ThreadPoolExecutor(1, "genbi-model")

    def is_installed(self) -> bool:
        """Whether the quantised weights are on disk, so that loading needs no download."""
        try:
            return self._quantised_folder().exists()
        except GenbiError:  # the `local` extra is missing
            return False

    async def load(self) -> None:
        """Download and quantise the model, unless that has been done. It takes minutes the first time."""
        await asyncio.wrap_future(self._thread.submit(lambda: self._runner))

    async def complete(self, chat: Chat, usage: Usage, *, pattern: str | None = None) -> Completion:
        """Generate the likeliest reply that matches the regular expression `pattern`."""
        response = await asyncio.wrap_future(self._thread.submit(self._generate, chat, pattern))
        usage.model_calls += 1
        usage.input_tokens += response.usage.prompt_tokens
        usage.output_tokens += response.usage.completion_tokens
        choice = response.choices[0]
        tokens = (choice.logprobs and choice.logprobs.content) or ()
        return Completion(
            (choice.message.content or "").strip(),
            [(each.token, each.logprob) for each in tokens],
            choice.finish_reason == "length",
        )

    def _connect(self) -> Model:
        async def reply(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
            parts: list[Any] = [
                part for message in messages for part in message.parts if type(part) in _ROLES
            ]
            chat = [(_ROLES[type(part)], str(part.content)) for part in parts]
            usage = Usage()
            completion = await self.complete(
                [("system", info.instructions), *chat] if info.instructions else chat, usage
            )
            tokens = RequestUsage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
            return ModelResponse([TextPart(completion.text)], usage=tokens)

        return FunctionModel(reply, model_name=self.name)

    def _generate(self, chat: Chat, pattern: str | None) -> Any:
        runner = self._runner
        request = import_extra("mistralrs", "local").ChatCompletionRequest(
            model="default",
            messages=[{"role": role, "content": text} for role, text in chat],
            max_tokens=_MAX_CONSTRAINED_TOKENS if pattern else _MAX_REPLY_TOKENS,
            temperature=0,
            logprobs=True,
            top_logprobs=1,
            enable_thinking=False,
            grammar=pattern,
            grammar_type="regex" if pattern else None,
        )
        try:
            return runner.send_chat_completion_request(request)
        except ValueError as error:
            log.warning("The embedded model failed: %s", error)
            raise Unavailable(
                "The embedded model couldn't read the prompt. Lower `limits.schema_tokens`."
            ) from error

    def _quantised_folder(self) -> Path:
        hub = import_extra("huggingface_hub", "local")
        return Path(hub.cached_assets_path("genbi", self.name, "q4k"), "model")

    @cached_property
    def _runner(self) -> Any:
        os.environ.setdefault("RUST_LOG", "error")
        mistralrs, hub = import_extra("mistralrs", "local"), import_extra("huggingface_hub", "local")
        quantised = self._quantised_folder()
        try:
            if not quantised.exists():
                # mistral.rs's own downloader rejects a company's certificate authority.
                folder = hub.snapshot_download(
                    self.name, allow_patterns=_MODEL_FILES, ignore_patterns=["*/*"]
                )
                log.warning("Shrinking %s to 4 bits. This takes a few minutes, once.", self.name)
                _quantise_in_subprocess(folder, quantised)
            weights = [str(path) for path in sorted(quantised.glob("*.uqff"))]
            which = mistralrs.Which.Plain(str(quantised), from_uqff=weights)
            # Each cached prompt holds hundreds of megabytes.
            return mistralrs.Runner(which, token_source="none", prefix_cache_n=2)
        except (OSError, ValueError, hub.errors.HfHubHTTPError) as error:
            log.warning("Couldn't load the embedded model: %s", error)
            raise Unavailable(
                f"Can't download or load `{self.name}`. Check the name, the network and the free disk and memory."
            ) from error


def _quantise_in_subprocess(folder: str, target: Path) -> None:
    """Quantise in a child process, so that the memory for the full-size weights is released afterwards."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        partial = Path(scratch, "model")
        partial.mkdir()
        process = multiprocessing.get_context("spawn").Process(
            target=_quantise, args=(folder, partial), daemon=True
        )
        process.start()
        process.join(_QUANTISE_SECONDS)
        process.kill()
        if process.exitcode != 0:
            raise ChildProcessError(f"Shrinking it ended with {process.exitcode or 'a timeout'}.")
        for template in Path(folder).glob("*.jinja"):
            (partial / template.name).write_bytes(template.read_bytes())
        partial.rename(target)


def _quantise(folder: str, target: Path) -> None:
    mistralrs = import_extra("mistralrs", "local")
    # Left to choose, it reads the weights as 32-bit floats, which takes twice the memory.
    which = mistralrs.Which.Plain(
        folder, write_uqff=str(target / "weights.uqff"), dtype=mistralrs.ModelDType.BF16
    )
    mistralrs.Runner(which, in_situ_quant="Q4K", token_source="none")

"""Asks which model the demo should use, so that the embedded one is never downloaded unasked."""

import os
import sys

import typer

from agent_core import DEFAULT_MODEL, LocalModel, import_extra

_MENU = """
Questions that no metric or verified query answers need a model. Which one?
  1. Amazon Bedrock. It uses your AWS credentials and region.
  2. An OpenAI-compatible server, such as Ollama or vLLM. It uses OPENAI_API_KEY, if that is set.
  3. The small embedded model. It downloads 6 GB, needs 12 GB of memory, and is often wrong.
  4. None. Only metrics and verified queries are answered.
Next time, --model or GENBI_MODEL skips this question."""
_NO_TERMINAL = (
    "No model is set, so only metrics and verified queries are answered. Pass --model bedrock:ID, "
    "--model openai:NAME, or --model local, which downloads 6 GB and needs 12 GB of memory."
)
_OLLAMA_URL = "http://localhost:11434/v1"


def choose_model() -> str:
    """Return a value for the `model` setting, asking the user unless the embedded model is installed.

    With no terminal to ask in, it is `none`.
    """
    if LocalModel("").is_installed():
        return "local"
    if not sys.stdin.isatty():
        typer.echo(_NO_TERMINAL, err=True)
        return "none"
    typer.echo(_MENU)
    while True:
        match typer.prompt("Choose 1, 2, 3 or 4", default="4").strip():
            case "1":
                return _ask_for_bedrock_model()
            case "2":
                return _ask_for_openai_model()
            case "3":
                import_extra("mistralrs", "local")
                typer.echo("The download starts at the first question that needs the model.")
                return "local"
            case "4":
                return "none"


def _ask_for_bedrock_model() -> str:
    model_id = typer.prompt("Model ID", default=DEFAULT_MODEL.removeprefix("bedrock:"))
    return f"bedrock:{model_id.strip().removeprefix('bedrock:')}"


def _ask_for_openai_model() -> str:
    """Ask for the server and the model's name. The client reads the server's URL from the environment."""
    url = typer.prompt("The server's URL", default=os.environ.get("OPENAI_BASE_URL") or _OLLAMA_URL)
    os.environ["OPENAI_BASE_URL"] = url.strip()
    name = typer.prompt("The model's name")
    return f"openai:{name.strip().removeprefix('openai:')}"

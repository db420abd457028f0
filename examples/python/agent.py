"""An AG-UI agent that counts words with a tool. It keeps nothing: Loquat sends the whole thread each time."""

import asyncio
import json
import os
import socket
from collections.abc import AsyncIterator

import uvicorn
from ag_ui import core as ag
from ag_ui.encoder import EventEncoder
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route


def text_of(message: ag.UserMessage) -> str:
    """A message with files has a list of parts."""
    if isinstance(message.content, str):
        return message.content
    return " ".join(part.text for part in message.content if part.type == "text")


async def answer(run: ag.RunAgentInput) -> AsyncIterator[ag.BaseEvent]:
    questions = [text_of(message) for message in run.messages if message.role == "user"]
    question = questions[-1] if questions else ""
    yield ag.RunStartedEvent(thread_id=run.thread_id, run_id=run.run_id)

    call, count = f"{run.run_id}-call", len(question.split())
    yield ag.ToolCallStartEvent(tool_call_id=call, tool_call_name="count_words")
    yield ag.ToolCallArgsEvent(tool_call_id=call, delta=json.dumps({"text": question}))
    yield ag.ToolCallEndEvent(tool_call_id=call)
    yield ag.ToolCallResultEvent(message_id=f"{call}-result", tool_call_id=call, content=str(count))

    reply = f"{run.run_id}-reply"
    yield ag.TextMessageStartEvent(message_id=reply, role="assistant")
    for word in f"Words in message {len(questions)}: **{count}**".split():
        yield ag.TextMessageContentEvent(message_id=reply, delta=f"{word} ")
        await asyncio.sleep(0.05)
    yield ag.TextMessageEndEvent(message_id=reply)
    yield ag.RunFinishedEvent(thread_id=run.thread_id, run_id=run.run_id)


async def endpoint(request: Request) -> StreamingResponse:
    run, encoder = ag.RunAgentInput.model_validate_json(await request.body()), EventEncoder()
    frames = (encoder.encode(event) async for event in answer(run))
    return StreamingResponse(frames, media_type=encoder.get_content_type())


app = Starlette(routes=[Route("/", endpoint, methods=["POST"])])

if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", int(os.environ.get("PORT", "8000"))))
    print(f"The agent is at http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])

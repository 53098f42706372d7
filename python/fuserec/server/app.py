"""The routes, and the status that each kind of error gets."""

from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from fuserec.server import answers
from fuserec.server.access import Access
from fuserec.server.live_model import LiveModel
from fuserec.server.requests import (
    ListBody,
    ListQuery,
    PredictBody,
    SimilarQuery,
    describe_invalid,
    read_body,
    read_query,
)

LONGEST_INLINE_LIST = 50


def _json(content: Any, status: int = 200) -> Response:
    body = to_json(content, inf_nan_mode="null", fallback=str)
    return Response(body, status, media_type="application/json")


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        return _json({"detail": describe_invalid(error)}, 422)
    if isinstance(error, KeyError):  # An item that must be known is not.
        return _json({"detail": error.args[0]}, 404)
    return _json({"detail": str(error)}, 422)


def make_app(live: LiveModel, token: str | None) -> FastAPI:
    refused = (ValueError, KeyError, TypeError, OverflowError, ClientDisconnect)
    app = FastAPI(openapi_url=None, exception_handlers=dict.fromkeys(refused, _refuse))
    app.add_middleware(Access, token=token)

    async def answer(
        call: Callable[..., answers.Answer], arguments: dict[str, Any], request: Request
    ) -> Response:
        """A short list is hardly worth a thread. A larger request must not hold up the others."""

        def respond() -> Response:
            return _json(call(live.served.model, arguments))

        is_short = request.method == "GET" and arguments.get("n", 0) <= LONGEST_INLINE_LIST
        return respond() if is_short else await run_in_threadpool(respond)

    @app.get("/recommend")
    async def get_list(request: Request) -> Response:
        return await answer(answers.recommend, read_query(ListQuery, request), request)

    @app.get("/similar")
    async def get_similar(request: Request) -> Response:
        return await answer(answers.similar, read_query(SimilarQuery, request), request)

    @app.get("/health")
    async def get_health() -> Response:
        return _json(answers.health(live))

    @app.post("/recommend")
    async def post_lists(request: Request) -> Response:
        return await answer(answers.recommend, await read_body(ListBody, request), request)

    @app.post("/predict")
    async def post_pairs(request: Request) -> Response:
        return await answer(answers.predict, await read_body(PredictBody, request), request)

    return app

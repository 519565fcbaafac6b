"""Defines the routes of the review page. Each calls one public method of the session."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from ...errors import ConflictError, InputError, RelxError
from ..session import ReviewSession

STATIC = Path(__file__).with_name("static")
MAX_CHARACTERS = 2000

Text = Annotated[str, Body(embed=True, max_length=MAX_CHARACTERS)]
TextOrNone = Annotated[str | None, Body(embed=True, max_length=MAX_CHARACTERS)]
Number = Annotated[int, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]
Bounds = Annotated[tuple[int, int], Body(embed=True)]
Types = Annotated[tuple[str | None, str | None], Body(embed=True)]
Entity = Annotated[tuple[str, str], Body(embed=True)]
Words = Annotated[str, Query(max_length=200)]
Start = Annotated[int, Query(ge=0)]


def make_app(session: ReviewSession) -> FastAPI:
    """Return the web application that serves the page and its API for this session."""
    # FastAPI's own documentation pages would load scripts from the network.
    app = FastAPI(openapi_url=None, default_response_class=JSONResponse)
    for routes in (
        _general,
        _draft,
        _clusters,
        _exploring,
        _answering,
        _documents,
        _entities,
        _trust,
        _recall,
        _exports,
    ):
        routes(api := APIRouter(prefix="/api"), session)
        app.include_router(api)
    app.get("/")(lambda: FileResponse(STATIC / "index.html"))
    app.mount("/static/shared", StaticFiles(directory=str(files("spacy_relx.viz") / "templates")))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.exception_handler(RelxError)
    def refused(_: Request, error: RelxError) -> JSONResponse:
        return JSONResponse(
            {"error": error.cause}, 409 if isinstance(error, ConflictError) else 400
        )

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        causes = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        return JSONResponse({"error": "; ".join(causes)}, 400)

    return app


def _general(api: APIRouter, session: ReviewSession) -> None:
    api.get("/status")(session.status)
    api.get("/lapsed")(session.lapsed)

    @api.post("/undo")
    def undo(change: Annotated[int, Body(embed=True, ge=0, lt=2**63)]) -> Any:
        return session.undo(change)


def _draft(api: APIRouter, session: ReviewSession) -> None:
    draft = session.draft
    api.get("/draft/builtin")(draft.builtin)

    @api.get("/draft")
    def facts(relation: str | None = None, start: Start = 0) -> Any:
        return draft.facts(relation, start)

    @api.post("/draft")
    def add(sentence: Text) -> Any:
        return draft.add(sentence)

    @api.post("/draft/builtin")
    def add_builtin(names: Annotated[list[str], Body(embed=True)]) -> Any:
        return draft.add_builtin(names)


def _clusters(api: APIRouter, session: ReviewSession) -> None:
    clusters = session.clusters
    api.get("/clusters")(clusters.all)
    api.get("/clusters/{id}")(clusters.one)

    @api.post("/clusters/compare")
    def compare(ids: Annotated[list[int], Body(embed=True)]) -> Any:
        return clusters.compare(ids)

    @api.post("/clusters/merge")
    def merge(
        versions: Annotated[list[tuple[int, int]], Body()],
        flip: Annotated[list[int] | None, Body()] = None,
    ) -> Any:
        return clusters.merge(dict(versions), flip)

    @api.post("/clusters/{id}/name")
    def name(id: int, version: Number, name: TextOrNone = None) -> Any:
        return clusters.name(id, version, name)

    @api.post("/clusters/{id}/flip")
    def flip(id: int, version: Number) -> Any:
        return clusters.flip(id, version)

    @api.post("/clusters/{id}/discard")
    def discard(id: int, version: Number, is_discarded: Flag = True) -> Any:
        return clusters.discard(id, version, is_discarded)

    @api.post("/clusters/{id}/split")
    def split(id: int, version: Number, phrases: Annotated[tuple[str, ...], Body()] = ()) -> Any:
        return clusters.split(id, version, phrases)


def _exploring(api: APIRouter, session: ReviewSession) -> None:
    explore, relations = session.explore, session.relations

    @api.get("/search")
    def search(
        query: Words = "",
        one: str = "",
        other: str = "",
        show: Literal["all", "answered"] = "all",
        start: Start = 0,
    ) -> Any:
        return explore.search(query, (one, other), show, start)

    @api.post("/rules/try")
    def try_rule(pattern: Text) -> Any:
        return explore.try_rule(pattern)

    @api.post("/rules")
    def add_rule(name: Text, pattern: Text) -> Any:
        return explore.add_rule(name, pattern)

    @api.post("/relations")
    def add_relation(
        name: Text,
        description: Text = "",
        symmetric: Flag = False,
        version: Number = 0,
        sentence: TextOrNone = None,
    ) -> Any:
        return relations.add(name, description, symmetric, version, sentence)

    @api.post("/relations/rename")
    def rename_relation(
        old: Text, new: Text, merge: Flag = False, flip: Annotated[bool | None, Body()] = None
    ) -> Any:
        return relations.rename(old, new, merge, flip)

    api.get("/relations/opposite")(relations.run_opposite_ways)

    @api.post("/relations/remove")
    def remove_relation(name: Text) -> Any:
        return relations.remove(name)


def _answering(api: APIRouter, session: ReviewSession) -> None:
    teach = session.teach
    api.get("/question")(teach.question)
    api.get("/pairs/{pair}")(teach.about)

    @api.post("/pairs/{pair}/answer")
    def answer(
        pair: str, label: TextOrNone = None, forward: Flag = True, version: Number = 0
    ) -> Any:
        return teach.answer(pair, label, forward, version)

    api.post("/pairs/{pair}/skip")(teach.skip)

    @api.post("/pairs/{pair}/mention")
    def fix_mention(
        pair: str,
        side: Annotated[Literal[0, 1], Body()],
        label: TextOrNone = None,
        bounds: Annotated[tuple[int, int] | None, Body()] = None,
        everywhere: Flag = False,
    ) -> Any:
        return session.mentions.fix(pair, side, label, bounds, everywhere)


def _documents(api: APIRouter, session: ReviewSession) -> None:
    documents, mentions = session.documents, session.mentions
    api.get("/documents/{document}")(documents.one)

    @api.get("/documents")
    def listed(query: Words = "", start: Start = 0) -> Any:
        return documents.all(query, start)

    @api.post("/documents/{document}/facts")
    def add_fact(
        document: str,
        head: Bounds,
        tail: Bounds,
        label: Text,
        types: Types = (None, None),
        version: Number = 0,
    ) -> Any:
        return documents.add_fact(document, head, tail, label, types, version)

    @api.post("/documents/{document}/mentions")
    def mark(
        document: str, bounds: Bounds, label: TextOrNone = None, everywhere: Flag = False
    ) -> Any:
        return mentions.mark(document, bounds, label, everywhere)

    @api.get("/documents/{document}/places")
    def count(document: str, start: int, end: int) -> Any:
        return mentions.count(document, (start, end))


def _entities(api: APIRouter, session: ReviewSession) -> None:
    entities = session.entities
    api.get("/entities/duplicates")(entities.duplicates)

    @api.get("/entities")
    def listed(query: Words = "", start: Start = 0) -> Any:
        return entities.all(query, start)

    @api.post("/entities/merge")
    def merge(entity: Entity, into: Entity) -> Any:
        return entities.merge(entity, into)

    @api.post("/entities/apart")
    def keep_apart(entity: Entity, other: Entity) -> Any:
        return entities.keep_apart(entity, other)

    @api.post("/entities/split")
    def split(entity: Entity, spelling: Text) -> Any:
        return entities.split(entity, spelling)


def _trust(api: APIRouter, session: ReviewSession) -> None:
    trust = session.trust
    api.get("/trust")(trust.report)
    api.get("/curve")(trust.curve)
    api.get("/audit")(trust.question)

    @api.post("/pairs/{pair}/verdict")
    def judge(pair: str, label: Text, forward: Flag, is_right: Flag) -> Any:
        return trust.judge(pair, label, forward, is_right)

    @api.get("/verdicts")
    def verdicts(start: Start = 0) -> Any:
        return trust.verdicts(start)

    @api.post("/pairs/{pair}/correction")
    def correct(
        pair: str,
        label: Text,
        forward: Flag,
        version: Number,
        is_right: Annotated[bool | None, Body()] = None,
    ) -> Any:
        return trust.correct(pair, label, forward, is_right, version)

    @api.post("/target")
    def set_target(precision: Annotated[float | None, Body(embed=True)] = None) -> Any:
        return trust.set_target(precision)


def _recall(api: APIRouter, session: ReviewSession) -> None:
    recall = session.recall
    api.get("/recall")(recall.report)
    api.get("/passage")(recall.passage)

    @api.post("/passages/{passage}/missing")
    def add_missing(
        passage: str, head: Bounds, tail: Bounds, label: Text, types: Types = (None, None)
    ) -> Any:
        return recall.add_missing(passage, head, tail, label, types)

    @api.post("/passages/{passage}/finish")
    def finish(
        passage: str,
        right: Annotated[tuple[tuple[str, str, bool], ...], Body()] = (),
        version: Number = 0,
    ) -> Any:
        return recall.finish(passage, right, version)


def _exports(api: APIRouter, session: ReviewSession) -> None:
    exports = session.exports
    written: dict[str, Path] = {}

    @api.get("/exports")
    def describe() -> Any:
        return {"folder": str(exports.folder.resolve()), "command": exports.command()}

    @api.post("/exports/{name}")
    def write(name: str) -> Any:
        path = written[name] = exports.write(name)
        return {"path": str(path.resolve()), "is_file": path.is_file()}

    @api.get("/exports/{name}")
    def download(name: str) -> FileResponse:
        if not (path := written.get(name)) or not path.is_file():
            raise InputError(f"There is no file {name!r} to download. Export it first.")
        return FileResponse(path, filename=path.name)

"""From a request to a route's parameters."""

from codecs import BOM_UTF8
from functools import cache
from typing import Any

import msgspec
from python_multipart.exceptions import FormParserError
from starlette.datastructures import ImmutableMultiDict, UploadFile
from starlette.formparsers import MultiPartException
from starlette.requests import Request

from knarr.errors import Invalid
from knarr.server.routing import Parameters, Upload

BY_QUERY = ("GET", "HEAD", "DELETE")
# OpenViking's command line adds this to queries, to say that it wants no profile.
_NO_PROFILE = ("profile", "0")


async def parameters(request: Request, shape: type[Parameters]) -> Parameters:
    try:
        if request.method in BY_QUERY:
            return _from_pairs(request.query_params, shape)
        if takes_upload(shape):
            return _from_pairs(await request.form(max_files=1, max_fields=16), shape)
        return msgspec.json.decode((await request.body()).removeprefix(BOM_UTF8) or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError, MultiPartException, FormParserError) as error:
        message, _, place = str(error).partition(" - at ")
        problem = {"loc": place.strip("`$.").split("."), "message": message, "type": "value_error"}
        raise Invalid(f"The request is not valid: {error}.", validation_errors=[problem]) from None


@cache
def takes_upload(shape: type[Parameters]) -> bool:
    return any(field.type is Upload for field in msgspec.structs.fields(shape))


def _from_pairs(pairs: ImmutableMultiDict[str, Any], shape: type[Parameters]) -> Parameters:
    values: dict[str, Any] = {}
    for name, value in pairs.multi_items():
        if name in _lists(shape):
            values.setdefault(name, []).append(value)
        elif (name, value) != _NO_PROFILE:
            values[name] = (value.filename or "", value.file) if isinstance(value, UploadFile) else value
    return msgspec.convert(values, shape, strict=False)


@cache
def _lists(shape: type[Parameters]) -> frozenset[str]:
    return frozenset(field.encode_name for field in msgspec.structs.fields(shape) if "list[" in str(field.type))

"""The rest of OpenViking's routes. Each says that it is not supported, where a 404 would look like a mistake."""

from typing import NoReturn

from knarr.errors import Unsupported
from knarr.server.routing import Call, route

_ACCOUNT = "admin/accounts/{account_id}"
_PATHS = {
    "GET POST PUT DELETE": ["snapshot/{rest:path}", "privacy-configs{rest:path}", "/webdav/{rest:path}"],
    "GET POST": ["compile{rest:path}", "/bot/v1/{rest:path}"],
    "GET PUT PATCH": [
        "admin/configuration",
        "admin/agent-evolution",
        "user-settings/add-locations",
        f"{_ACCOUNT}/settings",
        f"{_ACCOUNT}/configuration",
        f"{_ACCOUNT}/memory-templates{{rest:path}}",
        f"{_ACCOUNT}/users/{{user_id}}/settings",
    ],
    "POST": [
        "pack/{rest:path}",
        "system/consistency",
        "admin/migrate",
        "admin/restart",
        "openviking-assets/{rest:path}",
    ],
    "PATCH": ["sessions/{session_id}/config"],
    "GET": [
        "sessions/{session_id}/tool-results{rest:path}",
        "agent-evolution/{rest:path}",
        "console/{rest:path}",
        "stats/{rest:path}",
        "debug/{rest:path}",
        "/studio",
    ],
}


def refuse(call: Call) -> NoReturn:
    """Not supported."""
    raise Unsupported("knarr does not support this route of OpenViking's. Its page on migrating lists what it has.")


for _methods, _paths in _PATHS.items():
    for _method in _methods.split():
        for _path in _paths:
            route(_method, _path, access="any key")(refuse)

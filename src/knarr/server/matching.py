"""From a method and a path to a route."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from starlette.routing import compile_path

from knarr.server.routing import Route


class Table:
    """Most paths are fixed, and looking one up saves trying a hundred patterns in turn."""

    def __init__(self, routes: Iterable[Route]) -> None:
        by_path: defaultdict[str, dict[str, Route]] = defaultdict(dict)
        for route in routes:
            by_path[route.path][route.method] = route
        self._fixed = {path: methods for path, methods in by_path.items() if "{" not in path}
        # The pattern that leaves least open goes first.
        patterns = sorted((path for path in by_path if "{" in path), key=lambda path: path.count("{"))
        self._patterns = [(compile_path(path)[0], by_path[path]) for path in patterns]

    def find(self, method: str, path: str) -> tuple[Route, dict[str, str]] | None:
        """`path` is as it was sent, so that an escaped slash stays within its parameter."""
        if route := self._fixed.get(path, {}).get(method):
            return route, {}
        for pattern, methods in self._patterns:
            if method in methods and (match := pattern.match(path)):
                return methods[method], {name: unquote(value) for name, value in match.groupdict().items()}
        return None

    def methods_of(self, path: str) -> list[str]:
        return [method for method in ("GET", "POST", "PUT", "PATCH", "DELETE") if self.find(method, path)]

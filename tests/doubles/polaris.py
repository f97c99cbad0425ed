"""What Polaris adds to a plain Iceberg REST catalog: OAuth, realms, a prefix, paging, nesting and views."""

from aiohttp import web

from tests.doubles.loopback import LoopbackServer

CREDENTIAL = "client:s3cret"


class Polaris(LoopbackServer):
    def __init__(self, contents):
        """`contents` gives each entry's metadata, by (namespace, "tables" or "views", name)."""
        super().__init__()
        self.contents = contents
        self.tokens = {}
        """How many more requests each token is good for."""
        self.app.middlewares.append(self._guard)
        base = "/api/catalog/v1"
        self.app.router.add_post(f"{base}/oauth/tokens", self._token)
        self.app.router.add_get(f"{base}/config", self._config)
        self.app.router.add_get(f"{base}/lake/namespaces", self._namespaces)
        self.app.router.add_get(f"{base}/lake/namespaces/{{namespace}}/{{kind}}", self._list)
        self.app.router.add_get(f"{base}/lake/namespaces/{{namespace}}/{{kind}}/{{name}}", self._load)

    @web.middleware
    async def _guard(self, request, handler):
        if request.headers.get("Polaris-Realm") != "acme" or "X-Iceberg-Access-Delegation" in request.headers:
            raise web.HTTPBadRequest
        if request.method == "GET":
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            if self.tokens.get(token, 0) <= 0:
                raise web.HTTPUnauthorized
            self.tokens[token] -= 1
        return await handler(request)

    async def _token(self, request):
        form = await request.post()
        if (form["grant_type"], form["scope"]) != ("client_credentials", "PRINCIPAL_ROLE:ALL"):
            raise web.HTTPBadRequest
        if f"{form['client_id']}:{form['client_secret']}" != CREDENTIAL:
            raise web.HTTPUnauthorized
        self.tokens[token := f"token-{len(self.tokens)}"] = 5
        return web.json_response({"access_token": token, "token_type": "bearer", "expires_in": 3600})

    async def _config(self, request):
        if request.query.get("warehouse") != "lake":
            raise web.HTTPNotFound
        endpoints = [f"GET /v1/{{prefix}}/namespaces/{{namespace}}/{kind}" for kind in ("tables", "views")]
        return web.json_response({"defaults": {}, "overrides": {"prefix": "lake"}, "endpoints": endpoints})

    async def _namespaces(self, request):
        parent = _namespace(request.query.get("parent", ""))
        below = {key[0][: len(parent) + 1] for key in self.contents if key[0][: len(parent)] == parent}
        return _page(request, "namespaces", sorted(below - {parent}))

    async def _list(self, request):
        place = _namespace(request.match_info["namespace"]), request.match_info["kind"]
        found = [{"namespace": key[0], "name": key[2]} for key in self.contents if key[:2] == place]
        return _page(request, "identifiers", found)

    async def _load(self, request):
        namespace, kind, name = request.match_info.values()
        return web.json_response({"metadata": self.contents[_namespace(namespace), kind, name]})


def _namespace(text):
    return tuple(filter(None, text.split("\x1f")))


def _page(request, key, entries):
    start = int(request.query["pageToken"] or 0)
    following = str(start + 1) if start + 1 < len(entries) else None
    return web.json_response({key: entries[start : start + 1], "next-page-token": following})

"""The part of Unity Catalog's API that lists and describes tables, with one catalog named `prod`."""

from aiohttp import web

from tests.doubles.loopback import LoopbackServer

TOKEN = "dapi-test"


class Unity(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.tables = {}
        self.denied = set()
        """Full names of tables and schemas."""
        self.throttled = 0
        """How many of the next requests get a 429."""
        self.app.middlewares.append(self._guard)
        base = "/api/2.1/unity-catalog"
        self.app.router.add_get(f"{base}/schemas", self._schemas)
        self.app.router.add_get(f"{base}/tables", self._tables)
        self.app.router.add_get(f"{base}/tables/{{name}}", self._table)

    def add(self, name, columns, **details):
        """`columns` gives each column's details by its name."""
        schema, table = name.split(".")
        self.tables[f"prod.{name}"] = {
            "catalog_name": "prod",
            "schema_name": schema,
            "name": table,
            "full_name": f"prod.{name}",
            "table_type": "MANAGED",
            "columns": [
                {"name": column, "type_text": "string", "type_name": "STRING", "position": number, **more}
                for number, (column, more) in enumerate(columns.items())
            ],
            **details,
        }

    @web.middleware
    async def _guard(self, request, handler):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return _error(401, "UNAUTHENTICATED")
        if self.throttled:
            self.throttled -= 1
            return _error(429, "REQUEST_LIMIT_EXCEEDED")
        if request.query.get("catalog_name", "prod") != "prod":
            return _error(404, "CATALOG_DOES_NOT_EXIST")
        return await handler(request)

    async def _schemas(self, request):
        names = {"information_schema", *(table["schema_name"] for table in self.tables.values())}
        return _page(request, "schemas", [{"name": name, "catalog_name": "prod"} for name in sorted(names)])

    async def _tables(self, request):
        schema = request.query["schema_name"]
        if f"prod.{schema}" in self.denied:
            return _error(403, "PERMISSION_DENIED")
        found = [table for table in self.tables.values() if table["schema_name"] == schema]
        listed = [
            {key: value for key, value in table.items() if key != "table_constraints"} for table in found
        ]
        return _page(request, "tables", listed)

    async def _table(self, request):
        name = request.match_info["name"]
        return (
            _error(403, "PERMISSION_DENIED") if name in self.denied else web.json_response(self.tables[name])
        )


def _page(request, key, entries):
    """One entry a page, and an empty page before each."""
    if request.query.get("max_results") != "0":
        return _error(400, "INVALID_PARAMETER_VALUE")
    number = int(request.query.get("page_token", 0))
    page = {key: [entries[number // 2]]} if number % 2 else {}
    return web.json_response(
        page | ({"next_page_token": str(number + 1)} if number + 1 < 2 * len(entries) else {})
    )


def _error(status, code):
    return web.json_response({"error_code": code, "message": code}, status=status)

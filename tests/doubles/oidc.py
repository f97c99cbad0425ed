"""An OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import time
from uuid import uuid4

import jwt
from aiohttp import BasicAuth, web
from cryptography.hazmat.primitives.asymmetric import rsa
from yarl import URL

from tests.doubles.loopback import LoopbackServer

CLIENT_ID, CLIENT_SECRET = "console", "client-secret"


class Provider(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.claims, self._codes = {}, {}
        self._key = rsa.generate_private_key(65537, 2048)
        self.app.router.add_get("/.well-known/openid-configuration", self._metadata)
        self.app.router.add_get("/keys", self._keys)
        self.app.router.add_get("/authorize", self._authorize)
        self.app.router.add_post("/token", self._token)

    def environment(self, console_url):
        return {
            "OIDC_ISSUER": self.url,
            "OIDC_CLIENT_ID": CLIENT_ID,
            "OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "OIDC_REDIRECT_URI": f"{console_url}/oauth2callback",
            "OIDC_COOKIE_SECRET": uuid4().hex,
            "OIDC_EMAIL_DOMAINS": "example.com",
        }

    async def _metadata(self, _):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        return web.json_response(
            {"issuer": self.url} | {name: f"{self.url}/{path}" for name, path in paths.items()}
        )

    async def _keys(self, _):
        public = jwt.algorithms.RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        return web.json_response({"keys": [public | {"kid": "one"}]})

    async def _authorize(self, request):
        query, code = request.query, uuid4().hex
        if query["client_id"] != CLIENT_ID or not {"openid", "email"} <= set(query["scope"].split()):
            raise web.HTTPBadRequest
        self._codes[code] = self.claims | {"nonce": query["nonce"]}
        raise web.HTTPFound(URL(query["redirect_uri"]).with_query(code=code, state=query["state"]))

    async def _token(self, request):
        client = BasicAuth.decode(request.headers["Authorization"])
        if (client.login, client.password) != (CLIENT_ID, CLIENT_SECRET):
            raise web.HTTPUnauthorized
        now = int(time.time())
        usual = {"iss": self.url, "aud": CLIENT_ID, "sub": uuid4().hex, "iat": now, "exp": now + 3600}
        claims = usual | self._codes.pop((await request.post())["code"])
        id_token = jwt.encode(claims, self._key, "RS256", headers={"kid": "one"})
        return web.json_response({"access_token": uuid4().hex, "token_type": "Bearer", "id_token": id_token})

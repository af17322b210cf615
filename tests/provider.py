"""A small OpenID Connect provider, which signs in whoever `claims` names."""

import base64
import hashlib
import secrets
import threading
import time
from urllib.parse import urlencode

from flask import Flask, abort, redirect, request
from joserfc import jwt
from joserfc.jwk import RSAKey
from werkzeug.serving import make_server


class Provider:
    def __init__(self):
        self.key = self.published = RSAKey.generate_key(2048, {"kid": "one"})
        self.claims, self.profile, self.codes = {}, {}, {}
        app = Flask(__name__)
        app.get("/.well-known/openid-configuration")(self.describe)
        for view in (self.authorization_endpoint, self.token_endpoint, self.userinfo_endpoint, self.jwks_uri):
            app.route(f"/{view.__name__}", methods=["GET", "POST"])(view)
        self.server = make_server("127.0.0.1", 0, app)
        self.issuer = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def describe(self):
        names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
        return {"issuer": self.issuer, "id_token_signing_alg_values_supported": ["RS256"]} | {
            name: f"{self.issuer}/{name}" for name in names
        }

    def jwks_uri(self):
        return {"keys": [self.published.as_dict(private=False)]}

    def authorization_endpoint(self):
        self.codes[code := secrets.token_hex()] = asked = request.args
        return redirect(f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}")

    def token_endpoint(self):
        asked, client = self.codes.pop(request.form["code"]), request.authorization
        proof = base64.urlsafe_b64encode(hashlib.sha256(request.form["code_verifier"].encode()).digest())
        if client.password != "secret" or proof.decode().rstrip("=") != asked["code_challenge"]:
            abort(401)
        now = int(time.time())
        usual = {"iss": self.issuer, "aud": client.username, "iat": now, "exp": now + 60}
        claims = usual | {"nonce": asked["nonce"]} | self.claims
        given = {name: value for name, value in claims.items() if value is not None}
        signed = jwt.encode({"alg": "RS256", "kid": "one"}, given, self.key)
        return {"access_token": "access", "token_type": "Bearer", "id_token": signed}

    def userinfo_endpoint(self):
        return self.profile

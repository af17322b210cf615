"""A program that works through the API as one member."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.cast import csv_file
from tests.production import Caller


class Program:
    """Each call checks its status, and gives the JSON, or the bytes of a file."""

    def __init__(self, cast, member, purpose="work"):
        self.client = Caller(cast, purpose, member).client

    def _read(self, response, status):
        content = response.getvalue()
        assert response.status_code == status, content
        return json.loads(content) if response.get("Content-Type") == "application/json" else content

    def get(self, path, status=200, /, **query):
        return self._read(self.client.get(f"/api/v1/{path}/", query), status)

    def all(self, path, /, **query):
        return self.get(path, **{"page_size": 500} | query)["results"]

    def send(self, method, path, status=200, /, **body):
        return self._read(getattr(self.client, method)(f"/api/v1/{path}/", body, "application/json"), status)

    def post(self, path, status=200, /, **body):
        return self.send("post", path, status, **body)

    def upload(self, path, content, status=201, /, **fields):
        fields = {name: json.dumps(each) if isinstance(each, dict) else each for name, each in fields.items()}
        file = SimpleUploadedFile("file.csv", content)
        return self._read(self.client.post(f"/api/v1/{path}/", {"file": file, **fields}), status)

    def imports(self, question, rows, header=("item", "text", "rater", "label"), **fields):
        """The first batch that the rows make."""
        return self.upload(f"questions/{question}/imports", csv_file(rows, header), **fields)["batches"][0]

    def label_all(self, answer, most=None):
        """Answer each text that the desk hands out. Gives the turns."""
        seen, replies = [], []
        while turns := self.post("desk", replies=replies, wanted=20)["turns"][: most and most - len(seen)]:
            seen += turns
            replies = [
                {
                    "turn": turn["turn"],
                    "given": [
                        {"question": each, "answer": answer(turn["text"])} for each in turn["questions"]
                    ],
                }
                for turn in turns
            ]
        return seen

    def lists_in_constant_queries(self, path):
        counts = []
        self.get(path)
        for size in (1, 50):
            with CaptureQueriesContext(connection) as queries:
                assert min(size, 2) <= len(self.all(path, page_size=size)) <= size, path
            # Now and then a request also draws on its token's rate.
            reads = [each["sql"] for each in queries if each["sql"].startswith("SELECT")]
            counts.append(sum("api_token" not in sql for sql in reads))
        return counts[0] == counts[1]

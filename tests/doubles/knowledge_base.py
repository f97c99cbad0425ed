"""A Bedrock Knowledge Base's ingestion and retrieval. It ingests what is really in an S3 bucket."""

import json
import re

from aiohttp import web

from tests.doubles.loopback import LoopbackServer

ID, DATA_SOURCE = "KB12345678", "DS12345678"


class KnowledgeBase(LoopbackServer):
    def __init__(self, s3, bucket):
        super().__init__()
        self._s3, self._bucket = s3, bucket
        self.documents = {}
        """The text and attributes of each, by its key."""
        self.jobs = []
        self.conflicts = 0
        self.rejects = ()
        """Parts of the keys of documents that fail to be ingested."""
        self.down = False
        self.requests = []
        jobs = f"/knowledgebases/{ID}/datasources/{DATA_SOURCE}/ingestionjobs/"
        self.app.router.add_put(jobs, self._start_job)
        self.app.router.add_get(jobs + "{job}", self._get_job)
        self.app.router.add_post(f"/knowledgebases/{ID}/retrieve", self._retrieve)

    async def _start_job(self, request):
        if self.conflicts:
            self.conflicts -= 1
            return _error(409, "ConflictException")
        keys = [each["Key"] for each in self._s3.list_objects_v2(Bucket=self._bucket).get("Contents", ())]
        files = {key: self._s3.get_object(Bucket=self._bucket, Key=key)["Body"].read() for key in keys}
        found = {
            key: (text.decode(), json.loads(files[f"{key}.metadata.json"])["metadataAttributes"])
            for key, text in files.items()
            if f"{key}.metadata.json" in files
        }
        failed = [
            key for key in found if any(part in key for part in self.rejects) or len(files[key]) > 24_000
        ]
        new = [key for key in found if key not in failed and self.documents.get(key) != found[key]]
        self.documents = {key: document for key, document in found.items() if key not in failed}
        self.jobs.append(
            {
                "ingestionJobId": f"JOB{len(self.jobs):07}",
                "status": "COMPLETE",
                "statistics": {
                    "numberOfNewDocumentsIndexed": len(new),
                    "numberOfDocumentsFailed": len(failed),
                },
                "failureReasons": [f"Couldn't embed {key}" for key in failed],
            }
        )
        job = {"ingestionJobId": self.jobs[-1]["ingestionJobId"], "status": "STARTING"}
        return web.json_response({"ingestionJob": job}, status=202)

    async def _get_job(self, request):
        return web.json_response({"ingestionJob": self.jobs[int(request.match_info["job"][3:])]})

    async def _retrieve(self, request):
        """Ranks by shared words, and knows that "wages" are pay."""
        self.requests.append(body := await request.json())
        (configuration,) = body["retrievalConfiguration"].values()
        if self.down or not 1 <= configuration["numberOfResults"] <= 100:
            return _error(400, "ValidationException")
        asked = set(body["retrievalQuery"]["text"].lower().replace("wages", "pay").split())
        results = [
            {
                "content": {"text": text},
                "location": {"type": "S3", "s3Location": {"uri": f"s3://{self._bucket}/{key}"}},
                "metadata": attributes,
                "score": score,
            }
            for key, (text, attributes) in self.documents.items()
            if (score := len(asked.intersection(re.findall(r"\w+", text.lower()))))
        ]
        return web.json_response({"retrievalResults": sorted(results, key=lambda each: -each["score"])})


def _error(status, code):
    return web.json_response({"message": code}, status=status, headers={"x-amzn-ErrorType": code})

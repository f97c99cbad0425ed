"""The `genbi` command, with Microsoft's sign-in at the Teams stand-in. The libraries have no setting for that."""

import os

import requests

from bot.cli.main import main
from tests.doubles.teams import sign_in_at

if __name__ == "__main__":
    requests.Session.request = sign_in_at(os.environ["GENBI_TEAMS_SERVICE_URL"].removesuffix("/teams/"))
    main()

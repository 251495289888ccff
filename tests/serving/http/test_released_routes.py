"""The routes and fields of earlier releases, checked here because the server is already running."""

from tests.released.public_names import http_names
from tests.released.test_public_names import RELEASED, breaking_changes


def test_no_released_route_or_field_is_removed_or_changed(client):
    assert breaking_changes(RELEASED["http"], dict(http_names(client))) == []

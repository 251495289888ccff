"""The work behind each route, as plain classes that know nothing of Ray."""

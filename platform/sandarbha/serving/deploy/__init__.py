"""Planning the Ray Serve deployments, and running the steps in them."""

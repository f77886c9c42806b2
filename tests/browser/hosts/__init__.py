"""Hosts that take long to install. `.ci/run` runs these tests, and none of them skips."""

"""Exact searches for the policy that best meets a goal."""

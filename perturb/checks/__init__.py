"""Tests of a rendered edit."""

"""Tests of the Windows build, under Wine."""

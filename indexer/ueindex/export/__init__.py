"""Parquet for analysts: writing an export, and answering questions from one."""

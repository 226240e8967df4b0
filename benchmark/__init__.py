"""The harness: files -> answer log -> split -> model -> run record -> tables and verdicts."""

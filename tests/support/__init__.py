"""Made-up data and literal transcriptions, shared by the tests and the speed suite."""

"""From recorded numbers to tables and figures."""

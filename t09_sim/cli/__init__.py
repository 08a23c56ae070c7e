"""The `t09` command."""

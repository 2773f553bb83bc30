"""The `synnat` command. Each subcommand imports its heavy dependencies only when it runs."""

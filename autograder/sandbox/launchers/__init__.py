"""A launcher starts a child, and gives back its channel, what it uses, and a way to end it.

| Launcher   | Starts                            | In the child       |
|------------|-----------------------------------|--------------------|
| Fork       | A fork under Landlock and seccomp | fork_server, linux |
| Seatbelt   | A new process under Seatbelt      | new_child, macos   |
| NewProcess | A new process with limits only    | new_child          |
"""

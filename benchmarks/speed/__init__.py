"""Scripts that measure time and memory."""

from contextlib import suppress

# As the commands do. The kernels are also timed on machines that lack dialcli.
with suppress(ImportError):
    from dialcli.threads import wait_passively

    wait_passively()

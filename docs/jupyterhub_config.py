"""A JupyterHub for a class, on one Linux machine. See classroom.md."""

c = get_config()  # noqa: F821
HOME = "/srv/vclab"

# Browsers allow the microphone only over HTTPS.
c.JupyterHub.bind_url = "https://:8000"
c.JupyterHub.ssl_cert = f"{HOME}/hub/certificate.pem"
c.JupyterHub.ssl_key = f"{HOME}/hub/key.pem"

# Students log in with the machine's own accounts, and each server runs as its student.
c.PAMAuthenticator.allowed_groups = {"vclab"}

c.Spawner.environment = {
    "PATH": f"{HOME}/env/bin:/usr/bin:/bin",
    "VCLAB_DATA": f"{HOME}/data",
    # Otherwise every student's kernel would start a thread for every core.
    "LOKY_MAX_CPU_COUNT": "2",
    "OMP_NUM_THREADS": "2",
}
# With --version, `vclab lab` brings the student's copy of the lessons up to date, and ends.
c.Spawner.cmd = [
    "/bin/sh",
    "-c",
    'vclab lab vclab-course --version; exec jupyterhub-singleuser "$@"',
    "sh",
]
c.Spawner.default_url = "/lab/tree/vclab-course/00_start_here.ipynb"
c.Spawner.http_timeout = 180  # a whole class logs in within the same minute
c.Spawner.args = [
    # Without this, others on the machine could read what a kernel puts out, such as a voice.
    "--MappingKernelManager.transport_encryption=required",
    # A lesson holds its memory for as long as its kernel lives.
    "--MappingKernelManager.cull_idle_timeout=3600",
    "--MappingKernelManager.cull_connected=True",
]

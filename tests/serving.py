"""The real server, on a free loopback port, for the length of a `with` block."""

import threading
from contextlib import contextmanager

from perturb.serve.server import create_app, listen, server_for, url_of


@contextmanager
def serving(dataset_dir, **options):
    server = server_for(create_app(dataset_dir, **options))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = url_of(listener)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()

"""Spreading a crawl's pages and checks over Dask workers.

The coordinator's side is `dispatch`, `roster` and `lender`. The workers' is `entry`, `station`
and `borrower`. A `link` joins the two. Importing this module does not import Dask.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from pipelines.errors import UsageError

if TYPE_CHECKING:
    from crawler.cluster.dispatch import Dispatcher
    from crawler.net.session import Session


def dispatcher_for(session: "Session") -> "Dispatcher | None":
    """None for a crawl in one process."""
    options = session.options
    if not (options.workers or options.cluster):
        return None
    if options.workers and options.cluster:
        raise UsageError("Give --workers for this machine or --cluster for others, not both.")
    if options.cluster and session.folder:
        raise UsageError(
            "A cluster's workers cannot read a build folder on this machine. "
            "Use --workers, or serve the folder and crawl its address."
        )
    if not find_spec("distributed"):
        flag = "--workers" if options.workers else "--cluster"
        raise UsageError(f"{flag} needs the cluster extra: pip install 'vidmap[cluster]'")
    from crawler.cluster.dispatch import Dispatcher

    return Dispatcher(session)

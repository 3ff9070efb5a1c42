import sys

from avs_eval_client.cli import main

sys.exit(main())

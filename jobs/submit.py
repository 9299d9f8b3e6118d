"""The entry file for spark-submit. It takes the arguments of the `wsd` command:

spark-submit --master URL jobs/submit.py run INPUT --terms FILE --out DIR
"""

from wsd_jobs.cli import main

if __name__ == "__main__":
    main()

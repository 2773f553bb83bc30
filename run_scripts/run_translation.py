"""`synnat train` as a script for Accelerate:

accelerate launch --config_file run_scripts/accelerate_configs/multi_gpu.yaml run_scripts/run_translation.py \\
    --dataset_name wmt/wmt16 --dataset_config_name ro-en --source_lang ro --target_lang en --output_dir runs/ro-en
"""

import sys

from modeling_synnat.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])

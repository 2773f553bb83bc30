# Two machines with 8 GPUs each and a shared output folder. Launch on both, adding
# --machine_rank 0 (or 1) --main_process_ip ADDRESS_OF_MACHINE_0
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
num_machines: 2
num_processes: 16
main_process_port: 29500
rdzv_backend: static
same_network: true

"""A real FFT of a DTensor, and its gradient: mpirun -n 2 python torch_fft.py"""

import fftbench.torch as ft
import torch
from torch.distributed.tensor import Shard, distribute_tensor, init_device_mesh

ft.initialize()
mesh = init_device_mesh("cuda" if torch.cuda.is_available() else "cpu", (torch.distributed.get_world_size(),))
field = torch.randn(64, 64, 64, generator=torch.Generator().manual_seed(1), requires_grad=True)
x = distribute_tensor(field.detach(), mesh, [Shard(0)]).requires_grad_()

ft.rfftn(x, norm="ortho").abs().square().sum().backward()

torch.fft.rfftn(field, norm="ortho").abs().square().sum().backward()
torch.testing.assert_close(x.grad.full_tensor().cpu(), field.grad, rtol=0, atol=1e-4)
print("passed with", x.grad.placements)
torch.distributed.destroy_process_group()

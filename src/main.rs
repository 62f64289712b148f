/// Long lists and exports free on one thread what another allocated, which the system's does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mcplog::cli::main()
}

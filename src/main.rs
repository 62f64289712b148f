fn main() -> std::process::ExitCode {
    mcplog::cli::main()
}

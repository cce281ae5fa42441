use std::process::ExitCode;

fn main() -> ExitCode {
    frmr::main()
}

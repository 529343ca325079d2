fn main() {
    jms_sandbox::web::main();
}

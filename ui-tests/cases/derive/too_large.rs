use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
struct M([[f32; 65]; 65]);

fn main() {}

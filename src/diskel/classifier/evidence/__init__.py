"""What speaks for a class: the traits of a shape, its nearest examples, and the prior of each class."""

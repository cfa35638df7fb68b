{"Statement": [{"Sid": "a", "Resource": "arn:${bucket}"}, {"Sid": "b", "Resource": "*"}]}

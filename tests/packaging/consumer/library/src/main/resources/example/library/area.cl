kernel void area(Box box, global int* result) { *result = box.width * box.height; }

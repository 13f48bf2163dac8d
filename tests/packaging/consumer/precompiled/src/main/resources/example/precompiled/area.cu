__global__ void area(Box box, int* result) { *result = box.width * box.height; }

# A round of work for the example warehouse. A job with "from" picks a load up there.
- from: Receiving
  to: Rack A
- from: Rack B
  to: Packing
- from: Packing
  to: Shipping
  dwell: 10 s
- from: Receiving
  to: Rack C
- from: Rack A
  to: Packing
- from: Returns
  to: Rack B

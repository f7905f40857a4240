# Four vehicles in the example warehouse.
#   agv fleet sim warehouse.yaml --jobs jobs.yaml
#   agv fleet run warehouse.yaml
version: 1
map: ../floors/warehouse.agv
dwell: 5 s

vehicles:
  - name: Ant
    port: /dev/ttyUSB0
    at: Charger
    heading: N
  - name: Bee
    port: /dev/ttyUSB1
    at: Spare charger
    heading: N
  - name: Cricket
    port: /dev/ttyUSB2
    at: 6,11
    heading: N
  - name: Dragonfly
    port: /dev/ttyUSB3
    at: 7,11
    heading: N

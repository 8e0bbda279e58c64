NAME : six_towns
COMMENT : The corners and two midpoints of a 60 by 40 rectangle, shuffled
TYPE : TSP
DIMENSION : 6
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 60 40
3 30 0
4 0 40
5 60 0
6 30 40
EOF

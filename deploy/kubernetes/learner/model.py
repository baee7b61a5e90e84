from sklearn.tree import DecisionTreeClassifier

model = DecisionTreeClassifier(max_depth=5)
